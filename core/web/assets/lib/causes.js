// Why something failed, in plain words and with what to do about it. The gateway says so in
// English, in an attempt's note and a lane's reason; what is not known here is shown as it came.

import { ApiError } from './api.js';
import { duration, SECOND } from './format.js';
import { t } from './i18n.js';

/**
 * @import { Attempt } from './types.js'
 * @typedef {{ title: string, advice: string }} Cause
 */

/** @type {(title: string, advice?: string) => Cause} */
const cause = (title, advice = '') => ({ title, advice });

/** @param {number} status */
function adviceOn(status) {
  if (status < 400) return t('Redirects are not followed. Use the final URL.');
  if (status === 401 || status === 403)
    return t('The receiver refused the request. Check its signing secret and any credentials.');
  if (status === 404 || status === 405) return t('Check the path, and that it accepts POST.');
  if (status === 410) return t('The receiver says that this URL is gone for good.');
  if (status === 413) return t('The payload is larger than the receiver accepts.');
  if (status === 429) return t('The receiver is getting too many requests. Set a rate limit.');
  if (status < 500) return t('The receiver rejected this request. Its response may say why.');
  if (status >= 502 && status <= 504) return t('The receiver is down or overloaded.');
  return t('The receiver had an error. Look in its response and its logs.');
}

/** @type {(status: number) => Cause} */
const answered = (status) => cause(t('Answered with HTTP {status}', { status }), adviceOn(status));

/** @type {(seconds: string) => { time: string }} */
const waited = (seconds) => ({ time: duration(Number(seconds) * SECOND) });

const unreachable = () => t('Check that the server is up, and that no firewall blocks the port.');
const untrusted = () => t('Serve the full chain of a certificate from a public authority.');

/**
 * The first that matches is taken, and is given the pattern's groups.
 * @type {[RegExp, (...groups: string[]) => Cause][]}
 */
const KNOWN = [
  [
    /^no OAuth2 token/,
    () => cause(t('No OAuth2 token could be obtained'), t('Check the token URL and the client.')),
  ],
  [/\bthe proxy\b/, () => cause(t('The outbound proxy could not connect'), unreachable())],
  [/the receiver answered (\d+)/, (status) => answered(Number(status))],
  [
    /timed out after ([\d.]+) s while connecting/,
    (seconds) =>
      cause(t('Timed out after {time} while connecting', waited(seconds)), unreachable()),
  ],
  [
    /timed out after ([\d.]+) s/,
    (seconds) =>
      cause(
        t('Timed out after {time}', waited(seconds)),
        t('Answer with a 2xx first, and do the slow work afterwards.'),
      ),
  ],
  [
    /certificate expired/,
    () => cause(t('Certificate expired'), t('Renew the TLS certificate of the receiver.')),
  ],
  [
    /certificate not yet valid/,
    () => cause(t('Certificate not yet valid'), t('Check the dates of the TLS certificate.')),
  ],
  [/certificate is self-signed/, () => cause(t('Certificate is self-signed'), untrusted())],
  [/certificate (not signed|refused)/, () => cause(t('Certificate not trusted'), untrusted())],
  [
    /certificate is for another name than ([^\s;]+)/,
    (host) =>
      cause(
        t('Certificate is not for {host}', { host }),
        t('Use a certificate that has the host name of the URL.'),
      ),
  ],
  [
    /TLS handshake failed/,
    () =>
      cause(
        t('TLS handshake failed'),
        t('Check that the port speaks HTTPS, and whether it wants a client certificate.'),
      ),
  ],
  [
    /(?:no such host|the host has no address): (\S+)/,
    (host) =>
      cause(t('Host not found: {host}', { host }), t('Check the spelling and the DNS records.')),
  ],
  [
    /the resolver (did not answer|failed)/,
    () => cause(t('DNS lookup failed'), t('Check the spelling and the DNS records.')),
  ],
  [
    /^there is no application "(.*)"$/,
    (name) => cause(t('There is no application “{name}”', { name })),
  ],
  [/the URL must use https/, () => cause(t('The URL must use HTTPS'))],
  [
    /is not in egress\.allow_networks|has no allowed address/,
    () => cause(t('Address not allowed'), t('Webhooks are sent only to public addresses.')),
  ],
  [/connection refused/, () => cause(t('Connection refused'), unreachable())],
  [
    /unreachable|no route to host|could not connect|connection timed out/,
    () => cause(t('Could not connect'), unreachable()),
  ],
  [
    /connection (closed before a reply|reset)/,
    () =>
      cause(
        t('Connection closed before a reply'),
        t('The receiver may have crashed, or a proxy before it gave up.'),
      ),
  ],
  [
    /not valid HTTP|headers are too large/,
    () => cause(t('The reply was not valid HTTP'), t('Check the port, and any proxy before it.')),
  ],
];

/** @param {string} text */
function recognize(text) {
  for (const [pattern, describe] of KNOWN) {
    const found = pattern.exec(text);
    if (found) return describe(...found.slice(1));
  }
  return null;
}

/** @type {(reason: string) => Cause} */
export const causeOfReason = (reason) => recognize(reason) ?? cause(reason);

/** @param {Attempt} attempt */
export function causeOfAttempt({ outcome, note, responseStatusCode }) {
  if (outcome === 'success') return cause(t('Delivered'));
  if (outcome === 'status') return answered(responseStatusCode);
  if (outcome === 'internal')
    return cause(t('The gateway could not send it'), t('This does not use up an attempt.'));
  return recognize(note) ?? cause(t('The request failed'), note);
}

/**
 * Of a request to the API.
 * @param {unknown} error
 */
export function causeOfError(error) {
  if (!(error instanceof ApiError)) return cause(t('Something went wrong'), String(error));
  if (error.status === 0)
    return cause(t('The gateway cannot be reached'), t('Check your connection, and try again.'));
  if (error.status === 401) return cause(t('This token is wrong, or has expired.'));
  if (error.status === 403) return cause(t('Your access does not allow this.'));
  if (error.status === 404)
    return cause(t('Not found'), t('It may have been deleted, or the address may be mistyped.'));
  if (error.status >= 500) return cause(t('The gateway is unavailable'), error.message);
  return (error.field && recognize(error.message)) || cause(t('Not accepted'), error.message);
}

/** @param {unknown} error */
export function errorSentence(error) {
  const { title, advice } = causeOfError(error);

  return advice ? `${title}: ${advice}` : title;
}
