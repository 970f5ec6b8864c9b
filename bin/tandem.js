#!/usr/bin/env node
const command = /^[a-z]+$/.exec(process.argv[2] ?? 'acp')?.[0];

// The agent only passes messages on, for which the optimising compiler is not worth its memory.
if (command === 'acp') require('./keep-small.js')(['stream/web'], '--no-opt');
require('./run-bundle.js')('cli', command);
