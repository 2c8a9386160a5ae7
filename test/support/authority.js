import { execFileSync } from 'node:child_process';
import tls from 'node:tls';
import { TestHome } from './home.js';
import { listen } from './servers.js';

export const TRUSTING = ['--ca-file', 'root.pem'];

/** Makes a home with an authority named "root". A certificate of 0 days ends as it begins. */
export function withAuthority() {
  const t = new TestHome();
  const openssl = (words) => execFileSync('openssl', words.split(' '), { cwd: t.directory, stdio: 'pipe' });
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes';
  const root = (name) =>
    openssl(`req -x509 ${key} -days 900 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`);
  const sign = (name, issuer, days, extension) => {
    t.write('extension', extension);
    return String(
      openssl(
        `x509 -req -in ${name}.csr -days ${days} -CA ${issuer}.pem -CAkey ${issuer}.key -extfile extension`,
      ),
    );
  };
  const issue = (name, issuer, days, extension = 'subjectAltName=DNS:localhost,IP:127.0.0.1') => {
    openssl(`req ${key} -subj /CN=${name} -keyout ${name}.key -out ${name}.csr`);
    t.write(`${name}.pem`, sign(name, issuer, days, extension));
    return { key: t.read(`${name}.key`), cert: t.read(`${name}.pem`) + t.read(`${issuer}.pem`) };
  };
  const watch = async (server, flags = TRUSTING) =>
    t.add('certificate', `localhost:${await listen(tls.createServer(server))}`, ...flags);
  root('root');
  return { t, openssl, root, sign, issue, watch };
}
