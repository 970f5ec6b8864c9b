#!/usr/bin/env node
const command = /^[a-z]+$/.exec(process.argv[2] ?? 'acp')?.[0];

require('./run-bundle.js')('cli', command);
