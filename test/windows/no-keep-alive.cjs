// Wine 8 rejects a socket's keep-alive options, and Node then fails to connect. Every Node under Wine loads this first.
const { Socket } = process.getBuiltinModule('node:net');
const threads = process.getBuiltinModule('node:worker_threads');

const { connect } = Socket.prototype;
Socket.prototype.setKeepAlive = function () {
  return this;
};
Socket.prototype.connect = function (...args) {
  const result = connect.apply(this, args);
  if (this._handle) this._handle.setKeepAlive = () => 0;
  return result;
};

// A thread with an environment of its own would not load it.
const { Worker } = threads;
threads.Worker = function (script, options = {}) {
  const env = options.env && { ...options.env, NODE_OPTIONS: `--require ${JSON.stringify(__filename)}` };
  return new Worker(script, { ...options, env });
};
