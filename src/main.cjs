#!/usr/bin/env node
// Users' cron lines name this file. Node's compile cache, which Node 22 brought, must be on before the command is loaded.
const { enableCompileCache } = require('node:module');

// Node's own choice is the temporary directory, where another user could leave code for this one to run.
const caches = process.env.XDG_CACHE_HOME || (process.env.HOME && `${process.env.HOME}/.cache`);
if (caches) enableCompileCache?.(`${caches}/watchers`);
require('./command.cjs');
