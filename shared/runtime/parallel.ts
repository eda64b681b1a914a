import pLimit from "p-limit";

/** Lets every task finish before throwing, so that work already paid for is stored and none outlives the job. */
export async function mapInParallel<Item, Result>(
  items: readonly Item[],
  concurrency: number,
  task: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(concurrency);
  const settled = await Promise.allSettled(items.map((item, index) => limit(task, item, index)));
  return settled.map((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });
}
