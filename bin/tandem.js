#!/usr/bin/env node
const command = /^[a-z]+$/.exec(process.argv[2] ?? 'acp')?.[0];

if (command === 'acp') require('./keep-small.js')(['stream/web']);
require('./run-bundle.js')('cli', command);
