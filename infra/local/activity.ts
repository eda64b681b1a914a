/** Work in progress, so that a caller can wait for all of it, including work that it starts. */
export class Activity {
  /** Grows with each piece of work, so two equal readings mean that nothing began in between. */
  started = 0;
  private readonly running = new Set<Promise<unknown>>();

  get busy(): boolean {
    return this.running.size > 0;
  }

  track<Result>(work: Promise<Result>): Promise<Result> {
    this.started++;
    this.running.add(work);
    const forget = () => this.running.delete(work);
    work.then(forget, forget);
    return work;
  }

  /** Resolves when the work that is running now has ended. */
  async current(): Promise<void> {
    await Promise.allSettled(this.running);
  }
}
