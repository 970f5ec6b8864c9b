#!/usr/bin/env node
import './compile-cache.js';

await import('../dist/cli.js');
