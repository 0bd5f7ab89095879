// An event type's example goes to the API as it was typed, so that its numbers stay as they are.

import { ApiError } from '../lib/api.js';
import { t } from '../lib/i18n.js';
import { indented, isJson, members } from '../lib/json.js';
import { badge } from '../ui/blocks.js';
import { checkbox, field, input, textArea } from '../ui/form.js';

/** @import { EventType } from '../lib/types.js' */

/** @type {(parts: Map<string | number, string>) => string} */
const objectOf = (parts) =>
  `{${[...parts].map(([name, text]) => `${JSON.stringify(name)}:${text}`).join(',')}}`;

/**
 * The last version in `schemas` is the newest, and its first example is the one that is sent.
 * @param {string} schemas as JSON
 */
function takeApart(schemas) {
  const versions = members(schemas);
  const version = [...versions.keys()].at(-1) ?? '1';
  const schema = members(versions.get(version) ?? '{"type":"object"}');
  const [first, ...others] = members(schema.get('examples') ?? '[]').values();

  return { versions, version, schema, others, example: first ?? schema.get('example') };
}

/** @type {(schemas: string) => string | undefined} */
export const exampleOf = (schemas) => takeApart(schemas).example;

/**
 * @param {string} schemas
 * @param {string} example
 */
export function withExample(schemas, example) {
  const { versions, version, schema, others } = takeApart(schemas);

  if (example && !(example.startsWith('{') && isJson(example)))
    throw new ApiError(422, t('The example must be a JSON object.'), 'schemas');
  if (!example && versions.size === 0) return 'null';
  schema.delete('example');
  schema.set('examples', `[${example ? [example, ...others] : others}]`);
  return objectOf(versions.set(version, objectOf(schema)));
}

/**
 * @param {EventType} [type]
 * @param {string} schemas
 */
export function eventTypeFields(type, schemas = 'null') {
  return [
    !type && field(t('Name'), input('name', '', { required: true, placeholder: 'invoice.paid' })),
    field(t('Description'), input('description', type?.description, { required: true })),
    field(
      t('Example payload'),
      textArea('schemas', indented(exampleOf(schemas) ?? ''), { rows: 8 }),
      {
        optional: true,
        hint: t('A JSON object. Test events send it.'),
      },
    ),
    type && checkbox('deprecated', t('Deprecated'), type.deprecated),
  ];
}

/** @type {(fields: object, schemas: string) => string} */
export const eventTypeBody = (fields, schemas) =>
  objectOf(members(JSON.stringify(fields)).set('schemas', schemas));

/** @param {EventType} type */
export function eventTypeBadge({ archived, deprecated }) {
  if (archived) return badge('plain', t('Archived'));
  return deprecated && badge('warn', t('Deprecated'));
}
