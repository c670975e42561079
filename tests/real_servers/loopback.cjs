// server-everything listens on every interface. This keeps it to the loopback one, and prints the port that it got.
const { Server } = require("node:net");

// The port must be the only line on stdout, which nobody reads after it.
const print = console.log;
if (process.env.PRINT_PORT) console.log = () => {};

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ready) {
  if (process.env.PRINT_PORT) this.once("listening", () => print(String(this.address().port)));
  return listen.call(this, Number(port), "127.0.0.1", ready);
};
