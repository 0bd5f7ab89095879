// A part of a page that keeps itself up to date.

import { causeOfError } from '../lib/causes.js';
import { div, swap } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { notice } from './blocks.js';

/**
 * @import { Content } from '../lib/dom.js'
 * @typedef {{ node: HTMLElement, refresh: () => Promise<void> }} Live
 */

const USUAL_INTERVAL = 2000; // ms
const POINTER_REST = 1000;

/**
 * Resolves once the first data is shown. From then on, until `signal` ends it, it asks again at
 * intervals, but moves nothing that the reader is aiming at, selecting or inspecting.
 * @template Data
 * @param {AbortSignal} signal
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => Content} draw
 * @param {number} interval
 * @returns {Promise<Live>}
 */
export async function live(signal, load, draw, interval = USUAL_INTERVAL) {
  const node = div('stack');
  let [shown, latest, pointedAt] = ['', 0, -Infinity];

  function isInUse() {
    const selection = getSelection();

    return (
      performance.now() - pointedAt < POINTER_REST ||
      node.querySelector('.plot:hover, .plot:focus-visible') ||
      (selection && !selection.isCollapsed && node.contains(selection.anchorNode))
    );
  }

  /** @param {Data} data */
  function show(data) {
    const text = JSON.stringify(data);

    if (text !== shown) swap(node, draw(data));
    shown = text;
  }

  /** @param {unknown} error */
  function showStale(error) {
    const warning = notice('warn', t('This may be out of date'), causeOfError(error).title);

    if (shown) node.prepend(warning);
    shown = '';
  }

  /** @param {boolean} asked by the reader */
  async function update(asked) {
    const turn = ++latest;

    try {
      const data = await load();
      if (turn === latest && (asked || !isInUse())) show(data);
    } catch (error) {
      if (turn === latest) showStale(error);
    }
  }

  async function tick() {
    if (signal.aborted) return;
    if (!document.hidden && node.isConnected) await update(false);
    setTimeout(tick, interval);
  }

  node.addEventListener('pointermove', () => {
    pointedAt = performance.now();
  });
  show(await load());
  setTimeout(tick, interval);
  return { node, refresh: () => update(true) };
}
