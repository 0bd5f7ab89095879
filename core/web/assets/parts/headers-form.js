// An endpoint's own headers. The API never shows the value of one that looks like a credential.

import { get, send } from '../lib/api.js';
import { div } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { button, iconButton } from '../ui/buttons.js';
import { form, input } from '../ui/form.js';
import { toast } from '../ui/toast.js';

/** @typedef {{ name: HTMLInputElement, value: HTMLInputElement, isHidden: boolean }} Row */

/** @param {string} route of the endpoint */
export async function headersForm(route) {
  /** @type {{ headers: Record<string, string>, sensitive: string[] }} */
  const { headers, sensitive } = await get(`${route}/headers`);
  /** @type {Set<Row>} */
  const rows = new Set();
  let stored = [...Object.keys(headers), ...sensitive];
  const lines = div('fields tight');

  /**
   * @param {string} name
   * @param {string | null} value null if it is hidden
   */
  function add(name, value) {
    const isHidden = value === null;
    const placeholder = isHidden ? t('Hidden. Type to replace it.') : t('Value');
    const row = {
      name: input('', name, {
        'aria-label': t('Header name'),
        placeholder: t('Name'),
        required: true,
        readonly: isHidden,
      }),
      value: input('', value, { 'aria-label': t('Header value'), placeholder }),
      isHidden,
    };
    const line = div(
      'pair',
      row.name,
      row.value,
      iconButton(t('Remove'), 'trash', () => {
        rows.delete(row);
        line.remove();
        more.focus();
      }),
    );

    rows.add(row);
    lines.append(line);
    return row;
  }

  async function save() {
    const kept = [...rows].map((row) => ({
      ...row,
      name: row.name.value.trim(),
      value: row.value.value,
    }));
    const changed = kept.filter(({ isHidden, value }) => value || !isHidden);

    await send('PATCH', `${route}/headers`, {
      headers: Object.fromEntries(changed.map(({ name, value }) => [name, value])),
      deleteHeaders: stored.filter((old) => !kept.some(({ name }) => name === old)),
    });
    toast(t('Headers saved'));
    stored = kept.map(({ name }) => name);
  }

  const more = button(t('Add a header'), () => add('', '').name.focus(), { icon: 'plus' });

  for (const [name, value] of Object.entries(headers)) add(name, value);
  for (const name of sensitive) add(name, null);
  return form({ label: t('Save headers'), submit: save, fields: lines, beside: more });
}
