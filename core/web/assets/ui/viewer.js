// Shows a payload, a response or a sample of code. What is copied or saved is always exact.

import { div, h, span, swap } from '../lib/dom.js';
import { size } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { isJson, layOut } from '../lib/json.js';
import { copyButton, iconButton, segments } from './buttons.js';

/** Characters. Past this, colouring would hold up the page. */
const LONGEST_FORMATTED = 128 * 1024;

/** @type {(text: string) => (HTMLElement | string)[]} */
const coloured = (text) =>
  layOut(text).map((piece) =>
    piece.kind === 'layout' ? piece.text : span(piece.kind, piece.text),
  );

/**
 * @param {Blob} content
 * @param {string} name
 */
function download(content, name) {
  const href = URL.createObjectURL(content);

  h('a', { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/**
 * @param {string} title
 * @param {string} text
 * @param {string} [fileName] lets it be saved
 */
export function viewer(title, text, fileName) {
  const formats = text.length <= LONGEST_FORMATTED && isJson(text);
  const content = new Blob([text]);
  const body = h('pre', { tabindex: 0, role: 'region', 'aria-label': title });

  /** @param {string} mode */
  function show(mode) {
    swap(body, h('code', {}, mode === 'formatted' ? coloured(text) : text));
  }

  /** @type {[string, string][]} */
  const modes = [
    ['formatted', t('Formatted')],
    ['exact', t('Exact')],
  ];

  show(formats ? 'formatted' : 'exact');
  return div(
    'viewer',
    h(
      'header',
      {},
      span('viewer-title', title, fileName && span('muted', size(content.size))),
      formats && segments(title, modes, 'formatted', show),
      copyButton(text),
      fileName && iconButton(t('Download'), 'download', () => download(content, fileName)),
    ),
    body,
  );
}
