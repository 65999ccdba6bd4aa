#!/usr/bin/env node
// Starts OpenCode with each piece of its output a second late, as it can be on a busy machine.
const program = require.resolve('../opencode-ai/bin/opencode.exe');
const child = require('child_process').spawn(program, process.argv.slice(2), { stdio: ['inherit', 'pipe', 'inherit'] });
child.stdout.on('data', (piece) => setTimeout(() => process.stdout.write(piece), 1000));
child.on('exit', (status) => (process.exitCode = status ?? 1));
