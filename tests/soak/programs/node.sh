# shellcheck shell=sh
need node
cat >script.js <<'END'
const { Worker } = require('worker_threads');
const rows = Array.from({ length: 100000 }, (_, i) => ({ i, text: 'x' + i }));
const packed = require('zlib').gzipSync(JSON.stringify(rows));
console.log(require('crypto').createHash('sha1').update(packed).digest('hex'));
console.log(String(require('child_process').execSync('echo child')));
// (func (export "f") (result i32) (i32.load (i32.const 65536))) with one page: a trap by SIGSEGV.
const wasm = '0061736d010000000105016000017f030201000503010001070501016600000a0b010900418080042802000b';
try {
	new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(wasm, 'hex'))).exports.f();
} catch (error) {
	console.log(error.message);
}
new Worker('require("worker_threads").parentPort.postMessage(42)', { eval: true })
	.on('message', console.log);
END
node script.js
