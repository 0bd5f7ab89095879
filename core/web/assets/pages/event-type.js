import { exchange, send } from '../lib/api.js';
import { div } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { members } from '../lib/json.js';
import { path, redraw } from '../lib/location.js';
import { isOperator } from '../lib/session.js';
import {
  eventTypeBadge,
  eventTypeBody,
  eventTypeFields,
  exampleOf,
  withExample,
} from '../parts/event-type-form.js';
import { empty, notice, pageHeader } from '../ui/blocks.js';
import { button } from '../ui/buttons.js';
import { ask, confirmDanger } from '../ui/dialog.js';
import { viewer } from '../ui/viewer.js';

/** @import { EventType, Visit } from '../lib/types.js' */

/**
 * @param {string} route
 * @param {EventType} type
 * @param {string} schemas as JSON
 */
function actions(route, type, schemas) {
  /** @type {(archived: boolean) => Promise<void>} */
  const setArchived = (archived) => send('PATCH', route, { archived }).then(redraw);
  const archive = () =>
    confirmDanger(
      t('Archive {name}?', { name: type.name }),
      t('It leaves the portal. Events of this type are still delivered.'),
      t('Archive'),
      () => setArchived(true),
    );
  const edit = () =>
    ask({
      title: type.name,
      text: t('Customers see it in the portal, and can subscribe to it and test with it.'),
      label: t('Save'),
      fields: eventTypeFields(type, schemas),
      submit: async ({ description, deprecated, schemas: example }) => {
        const fields = { description, deprecated: Boolean(deprecated) };

        await exchange('PATCH', route, eventTypeBody(fields, withExample(schemas, example)));
        redraw();
      },
    });

  return [
    type.archived
      ? button(t('Restore'), () => setArchived(false))
      : button(t('Archive'), archive, { kind: 'danger' }),
    button(t('Edit'), edit),
  ];
}

/** @param {Visit} visit */
export default async function eventType({ id }) {
  const route = path`/event-type/${id}`;
  const text = await exchange('GET', route);
  /** @type {EventType} */
  const type = JSON.parse(text);
  const schemas = members(text).get('schemas') ?? 'null';
  const example = exampleOf(schemas);

  return [
    pageHeader({
      trail: [[t('Event types'), '#/event-type']],
      title: type.name,
      status: eventTypeBadge(type),
      text: type.description,
      actions: isOperator() && !type.configured && actions(route, type, schemas),
    }),
    isOperator() &&
      type.configured &&
      notice('plain', t('It comes from the configuration, and is changed there.')),
    div(
      'columns',
      example
        ? viewer(t('Example payload'), example)
        : empty('tag', t('No example'), t('A test event of this type needs one.')),
      type.schemas && viewer(t('Schema'), schemas),
    ),
  ];
}
