// How a receiver checks a signature, worked out from the profile's signer and its options.

import { div, h, swap } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { analyse, SAMPLES, STANDARD_WEBHOOKS } from '../lib/samples.js';
import { chips, code, muted } from '../ui/blocks.js';
import { segments } from '../ui/buttons.js';
import { viewer } from '../ui/viewer.js';

/**
 * @import { Content } from '../lib/dom.js'
 * @import { Scheme } from '../lib/samples.js'
 * @import { Profile } from '../lib/types.js'
 */

/** @type {(...items: Content[]) => HTMLElement} */
const steps = (...items) =>
  h(
    'ol',
    { class: 'steps' },
    items.map((item) => item && h('li', {}, item)),
  );

/** @type {(text: string) => HTMLElement} */
const block = (text) => h('pre', { class: 'inset' }, code(text));

/** @type {(scheme: Scheme) => Content[]} */
const readingSteps = ({ headers, sign }) => [
  [
    t('Read these headers.'),
    block(
      Object.entries(headers)
        .map(([name, template]) => `${name}: ${template}`)
        .join('\n'),
    ),
  ],
  [t('Put the signed text together. The body is the raw bytes, before any parsing.'), block(sign)],
];

const RECENCY = t('Refuse a timestamp that is more than 5 minutes from your clock.');
const ROTATION = t('During a rotation there are several signatures. One match is enough.');

/** @param {Scheme} scheme */
function hmacSteps(scheme) {
  const { key, secret_prefix: prefix, digest, encoding, separator } = scheme;

  return steps(
    ...readingSteps(scheme),
    key === 'text'
      ? t('The key is the whole secret, as text. Do not decode it.')
      : t('The key is what follows “{prefix}” in the secret, decoded from {key}.', { prefix, key }),
    [
      t('Compute its HMAC-{digest}, write that in {encoding}, and compare in constant time.', {
        digest: digest.toUpperCase(),
        encoding,
      }),
      separator && ` ${ROTATION}`,
    ],
    analyse(scheme).clock && RECENCY,
  );
}

/** @param {Scheme} scheme */
function samples(scheme) {
  const shown = div('');
  const names = Object.keys(SAMPLES);

  /** @param {string} name */
  const show = (name) => swap(shown, viewer(SAMPLES[name].file, SAMPLES[name].write(scheme)));

  show(names[0]);
  return div(
    'sample',
    segments(
      t('Programming language'),
      names.map((name) => [name, name]),
      names[0],
      show,
    ),
    shown,
  );
}

/** @type {(scheme: Scheme) => Content} */
const hmacGuide = (scheme) => [hmacSteps(scheme), samples(scheme)];

const ed25519Steps = () =>
  steps(
    ...readingSteps({
      ...STANDARD_WEBHOOKS,
      headers: { ...STANDARD_WEBHOOKS.headers, 'webhook-signature': 'v1a,{signature}' },
    }),
    [t('Verify it with Ed25519. The public key is the base64 after “whpk_”.'), ` ${ROTATION}`],
    RECENCY,
  );

/**
 * @param {Profile['signer']} signer
 * @param {boolean} isPublicKey
 */
export function verification({ plugin, options, headers, summary }, isPublicKey) {
  if (plugin === 'hmac') return hmacGuide(options);
  if (plugin === 'standard-webhooks')
    return [
      h(
        'p',
        {},
        t('This is the Standard Webhooks scheme, which has libraries in most languages. By hand:'),
      ),
      isPublicKey ? ed25519Steps() : hmacGuide(STANDARD_WEBHOOKS),
    ];
  if (plugin === 'rfc9421')
    return steps(
      [
        t('Give the request to a library for HTTP Message Signatures (RFC 9421). It must cover:'),
        block(options.components.join('\n')),
      ],
      isPublicKey
        ? t('Verify it with Ed25519. The public key is the base64 after “whpk_”.')
        : t('The key is what follows “{prefix}” in the secret, decoded from {key}.', {
            prefix: 'whsec_',
            key: 'base64',
          }),
      options.components.includes('content-digest') &&
        t('Check content-digest against the raw body. Some libraries leave that to you.'),
      RECENCY,
    );
  return [
    h('p', {}, code(plugin), ' ', muted(summary)),
    h('p', {}, t('Read these headers.'), ' ', chips(headers)),
  ];
}
