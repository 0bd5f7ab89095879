// Code that verifies an HMAC scheme, written from the scheme's own templates.

/**
 * The options of the `hmac` signer.
 * @typedef {object} Scheme
 * @property {string} sign
 * @property {Record<string, string>} headers
 * @property {string} digest
 * @property {'hex' | 'base64' | 'base64url'} encoding
 * @property {'text' | 'base64' | 'hex'} key
 * @property {string} secret_prefix
 * @property {string} [separator]
 *
 * @typedef {{ text: string, name?: undefined } | { name: string }} Part  of a template
 * @typedef {{ name: string, header: string, pattern: string | null }} Source  of a value
 */

/** @type {Scheme} */
export const STANDARD_WEBHOOKS = {
  sign: '{id}.{timestamp}.{body}',
  headers: {
    'webhook-id': '{id}',
    'webhook-timestamp': '{timestamp}',
    'webhook-signature': 'v1,{signature}',
  },
  digest: 'sha256',
  encoding: 'base64',
  key: 'base64',
  secret_prefix: 'whsec_',
  separator: ' v1,',
};

const TOLERANCE = 300; // s

const quote = JSON.stringify;

/** @type {(template: string) => Part[]} */
const partsOf = (template) =>
  [...template.matchAll(/\{(\w+)\}|(?:\{\{|\}\}|[^{}])+/g)].map(([text, name]) =>
    name ? { name } : { text: text.replace(/([{}])\1/g, '$1') },
  );

/**
 * @param {Scheme} scheme
 * @param {string} name
 * @returns {Source | null}
 */
function sourceOf(scheme, name) {
  /** @type {(part: Part) => string} */
  const patternOf = (part) => {
    if (part.name === undefined) return part.text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
    return part.name === name ? '(.+?)' : '.+?';
  };

  for (const [header, template] of Object.entries(scheme.headers)) {
    const parts = partsOf(template);
    const pattern = parts.length > 1 ? `^${parts.map(patternOf).join('')}$` : null;

    if (parts.some((part) => part.name === name))
      return { name, header: header.toLowerCase(), pattern };
  }
  return null;
}

/** @param {Scheme} scheme */
export function analyse(scheme) {
  const signed = partsOf(scheme.sign);
  const names = [...new Set(signed.flatMap(({ name }) => (name && name !== 'body' ? name : [])))];
  const clock = names.find((name) => name.startsWith('timestamp'));

  return {
    signed,
    sources: [...names, 'signature'].flatMap((name) => sourceOf(scheme, name) ?? []),
    // What no header gives, the receiver has to know.
    parameters: ['secret', 'headers', 'body', ...names.filter((name) => !sourceOf(scheme, name))],
    clock,
    seconds: clock === 'timestamp_ms' ? ' / 1000' : '',
  };
}

/** @type {(...lines: (string | false | undefined | string[])[]) => string} */
const program = (...lines) =>
  lines
    .flat()
    .filter((line) => typeof line === 'string')
    .join('\n');

/** @param {Scheme} scheme */
function javascript(scheme) {
  const { signed, sources, parameters, clock, seconds } = analyse(scheme);
  const bare = `secret.replace(${quote(scheme.secret_prefix)}, "")`;
  const given = scheme.separator ? `signature.split(${quote(scheme.separator)})` : '[signature]';

  return program(
    'import { createHmac, timingSafeEqual } from "node:crypto";',
    '',
    `export function verify(${parameters.join(', ')}) {`,
    sources.map(({ name, header, pattern }) => {
      const value = `headers[${quote(header)}]${pattern ? `?.match(/${pattern}/)?.[1]` : ''}`;
      return `  const ${name} = ${value} ?? "";`;
    }),
    clock &&
      `  if (!(Math.abs(Date.now() / 1000 - Number(${clock})${seconds}) <= ${TOLERANCE})) return false;`,
    '',
    `  const key = ${scheme.key === 'text' ? 'secret' : `Buffer.from(${bare}, "${scheme.key}")`};`,
    `  const hmac = createHmac("${scheme.digest}", key);`,
    `  hmac${signed.map((part) => `.update(${part.name ?? quote(part.text)})`).join('')};`,
    `  const expected = Buffer.from(hmac.digest("${scheme.encoding}"));`,
    `  return ${given}`,
    '    .map((text) => Buffer.from(text))',
    '    .some((given) => given.length === expected.length && timingSafeEqual(given, expected));',
    '}',
  );
}

/** @param {Scheme} scheme */
function python(scheme) {
  const { signed, sources, parameters, clock, seconds } = analyse(scheme);
  const bare = `secret.removeprefix(${quote(scheme.secret_prefix)})`;
  const given = scheme.separator ? `signature.split(${quote(scheme.separator)})` : '[signature]';
  const keys = {
    text: 'secret.encode()',
    base64: `base64.b64decode(${bare})`,
    hex: `bytes.fromhex(${bare})`,
  };
  const encodings = {
    hex: 'digest.hex().encode()',
    base64: 'base64.b64encode(digest)',
    base64url: 'base64.urlsafe_b64encode(digest).rstrip(b"=")',
  };
  const pieces = signed.map((part) =>
    part.name === 'body' ? 'body' : `${part.name ?? quote(part.text)}.encode()`,
  );

  return program(
    `${scheme.key} ${scheme.encoding}`.includes('base64') && 'import base64',
    'import hmac',
    sources.some(({ pattern }) => pattern) && 'import re',
    clock && 'import time',
    '',
    '',
    `def verify(${parameters.join(', ')}):`,
    sources.flatMap(({ name, header, pattern }) => {
      const value = `headers.get(${quote(header)}, "")`;

      if (!pattern) return `    ${name} = ${value}`;
      return [
        `    found = re.match(${quote(pattern)}, ${value})`,
        `    ${name} = found[1] if found else ""`,
      ];
    }),
    clock && [
      `    if not ${clock}.isdecimal() or abs(time.time() - float(${clock})${seconds}) > ${TOLERANCE}:`,
      '        return False',
    ],
    '',
    `    key = ${keys[scheme.key]}`,
    `    signed = ${pieces.join(' + ')}`,
    `    digest = hmac.digest(key, signed, "${scheme.digest}")`,
    `    expected = ${encodings[scheme.encoding]}`,
    `    return any(hmac.compare_digest(text.encode(), expected) for text in ${given})`,
  );
}

/** @type {Record<string, { file: string, write: (scheme: Scheme) => string }>} */
export const SAMPLES = {
  'Node.js': { file: 'verify.mjs', write: javascript },
  Python: { file: 'verify.py', write: python },
};
