require('./keep-small.js')(['cluster', 'dns', 'http', 'tty']);
require('./run-bundle.js')('host');
