import './compile-cache.js';

await import('../dist/host.js');
