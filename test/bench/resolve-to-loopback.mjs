// The SDK sends to a queue URL's own host, and not every resolver knows that `*.localhost` is loopback.
import dns from "node:dns";

const { lookup } = dns;
dns.lookup = (_host, ...rest) => lookup("127.0.0.1", ...rest);
