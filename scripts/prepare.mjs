// npm runs this before it packs the package, and when it installs the package from git.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

// For a global install, npm hands its own settings on to this script, and leaves out the tools that the build needs.
const {
  npm_config_global: _global,
  npm_config_prefix: _prefix,
  npm_config_location: _location,
  ...env
} = process.env;
const npm = (...args) =>
  execFileSync('npm', args, { env, stdio: ['ignore', process.stderr, process.stderr] });

if (!fs.existsSync('node_modules/rolldown')) npm('ci', '--global=false', '--ignore-scripts', '--include=dev');
npm('run', '--silent', 'build');
