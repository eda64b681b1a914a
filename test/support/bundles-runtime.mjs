// Lambda's part, for one bundle: load it, then answer each event that the parent process sends.
const { handler } = await import(process.argv[2]);

process.on("message", async ({ id, event, deadline }) => {
  try {
    process.send({ id, result: await handler(event, { getRemainingTimeInMillis: () => deadline - Date.now() }) });
  } catch (error) {
    process.send({ id, error: error.stack });
  }
});
process.on("disconnect", () => process.exit());
