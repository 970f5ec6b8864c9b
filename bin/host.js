require('./run-bundle.js')('host');
