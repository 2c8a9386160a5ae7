import { pipeline, type Readable, type Transform } from 'node:stream';
import { Problem } from '../core/errors.js';
import { MAX_RESPONSE_BYTES, MIB } from '../core/limits.js';
import { quoted } from '../core/text.js';
import { own } from '../core/values.js';
import type { HttpResponse, Requester } from './http.js';
import { networkFailure } from './network-failure.js';
import { openTransport } from './transport.js';
import zlib from 'node:zlib';

const MOST_ENCODINGS = 4;
const DECOMPRESSORS: Record<string, () => Transform> = {
  gzip: zlib.createGunzip,
  'x-gzip': zlib.createGunzip,
  deflate: zlib.createInflate,
  br: zlib.createBrotliDecompress,
};

/** Misconfigured servers send these content encodings for an uncompressed body, and browsers accept them. */
const NOT_COMPRESSED = /^(|identity|none|binary|[78]bit|text.*|utf-?8|iso-.*)$/;

function decompressed(body: Readable, encodings: string, host: string): Readable {
  const names = encodings.toLowerCase().split(/\s*,\s*/);
  return names
    .filter((name) => !NOT_COMPRESSED.test(name))
    .reduceRight((stream, name, _index, all) => {
      const decompressor = all.length <= MOST_ENCODINGS && own(DECOMPRESSORS, name);
      if (decompressor) return pipeline(stream, decompressor(), () => {});
      body.destroy();
      throw new Problem(
        'not_text',
        `the answer from ${host} has the content encoding ${quoted(encodings)}, which cannot be undone`,
        'Ask for another with an Accept-Encoding header in config.toml, such as "gzip" or "identity".',
      );
    }, body);
}

async function readBounded(
  body: Readable,
  encodings: string,
  host: string,
  mayGrow: Parameters<HttpResponse['bytes']>[0],
  stopAfter = Infinity,
): Promise<Buffer> {
  const stream: AsyncIterable<Buffer> = decompressed(body, encodings, host);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > MAX_RESPONSE_BYTES) {
      throw new Problem(
        'too_large',
        `the answer from ${host} is larger than the limit of ${MAX_RESPONSE_BYTES / MIB} MiB`,
        'Watch a smaller page or endpoint.',
      );
    }
    chunks.push(chunk);
    if (size >= stopAfter) break;
    await mayGrow?.(size, chunk);
  }
  return Buffer.concat(chunks);
}

function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return {
    authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`), 'latin1').toString('base64')}`,
  };
}

export function openRequester(): Requester {
  const transport = openTransport();
  return async ({ url, method, headers, body, signal, stopAfter, env }) => {
    const fail = (error: unknown): never => {
      throw error instanceof Problem ? error : networkFailure(error, url.host, signal);
    };
    const response = await transport({
      url,
      method,
      body,
      signal,
      env,
      headers: {
        'user-agent': 'watchers',
        'accept-encoding': 'gzip, br',
        ...basicAuthorization(url),
        ...headers,
      },
    }).catch(fail);
    // A reader of the body gets its errors anyway. This listener keeps an error in an unread body from ending
    // the process.
    response.body.on('error', () => {});
    const headerLines = (name: string) => [response.headers[name] ?? []].flat();
    const header = (name: string) => headerLines(name).join(', ') || undefined;
    return {
      status: response.statusCode,
      header,
      headerLines,
      bytes: async (mayGrow) => {
        const bytes = await readBounded(
          response.body,
          header('content-encoding') ?? '',
          url.host,
          mayGrow,
          stopAfter,
        ).catch(fail);
        // A body with no stated length ends when its connection closes, so an aborted download can look complete.
        return signal.aborted ? fail(signal.reason) : bytes;
      },
      discard: () => void response.body.destroy(),
    };
  };
}
