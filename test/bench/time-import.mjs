// Run in a fresh process, with no loader, so that the import is as cold as Lambda's.
const start = performance.now();
await import(process.argv[2]);
process.send(performance.now() - start, () => process.exit());
