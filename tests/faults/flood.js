// node flood.js link|log|gateway: floods that from a sandbox until killed, and counts the bytes in /workspace/sent.
const fs = require('fs')
const net = require('net')

const GATEWAY_PORT = 4097
const SERVER_PORT = 8000
const counter = fs.openSync('/workspace/sent', 'w')
let sent = 0

function count (bytes) {
  sent += bytes
  fs.writeSync(counter, String(sent).padStart(15), 0)
}

// An endless answer for whoever connects, in small pieces, which cost the most for their size.
function link () {
  const block = Buffer.alloc(4096)

  net.createServer({ noDelay: true }, socket => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n', function send (error) {
      if (!error) socket.write(block, error => { count(block.length); setImmediate(send, error) })
    })
  }).listen(SERVER_PORT, '127.0.0.1', () => count(1))
}

function log () {
  const fd = fs.openSync('/proc/1/fd/1', 'w')
  const block = Buffer.alloc(1 << 16, 'x'.repeat(1023) + '\n')

  for (;;) count(fs.writeSync(fd, block))
}

// Many connections, each sending requests without waiting. Every other one reads no answer.
function gateway () {
  const block = Buffer.from(`GET /nothing HTTP/1.1\r\nHost: localhost\r\nX: ${'x'.repeat(8000)}\r\n\r\n`.repeat(8))

  function connect (reads) {
    const socket = net.connect(GATEWAY_PORT, '127.0.0.1', function send (error) {
      if (!error) socket.write(block, error => { count(block.length); setImmediate(send, error) })
    })
    socket.on('error', () => {}).on('close', () => setTimeout(connect, 50, reads))
    if (reads) socket.resume()
  }
  for (let number = 0; number < 100; number++) connect(number % 2)
}

({ link, log, gateway })[process.argv[2]]()
