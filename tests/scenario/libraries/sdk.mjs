// Calls every served route through one version of Svix's JavaScript SDK. test_sdks.py runs it.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

const [name, serverUrl, token, url, key] = process.argv.slice(1);
const sdk = await import(name);
const client = new sdk.Svix(token, { serverUrl });
const { application: apps, endpoint: endpoints, eventType: types, message: messages } = client;
const { authentication, backgroundTask: tasks, messageAttempt: attempts } = client;
const operational = client.operationalWebhook.endpoint;
const since = new Date(Date.now() - 3600_000);
const same = assert.deepEqual;

// Version 2 renamed these.
const [upsert, setHeaders, eventTypes] = apps.upsert
  ? ['upsert', 'setHeaders', 'eventTypes']
  : ['update', 'updateHeaders', 'filterTypes'];

const ids = (page) => page.data.map((item) => item.id);
const refused = (promise, code) => assert.rejects(promise, { code });

async function until(condition) {
  while (!(await condition())) await sleep(10);
}

async function sentBy(task) {
  await until(async () => (await tasks.get(task.id)).status === 'finished');
  return (await tasks.get(task.id)).data.messagesSent;
}

const tried = (count) =>
  until(async () => (await attempts.listByEndpoint('a', 'e')).data.length === count);

await client.health.get();
const app = await apps.create({ name: 'A', uid: 'a', metadata: { a: 'b' } });
same(await apps.getOrCreate({ name: 'Other', uid: 'a' }), app);
same((await apps[upsert]('a', { name: 'New', uid: 'a' })).metadata, {});
same((await apps.patch('a', { throttleRate: 500 })).throttleRate, 500);
same((await apps.list({ limit: 1 })).data, [await apps.get('a')]);
await refused(apps.create({ name: 'Bad', uid: 'a b' }), 422);

const schemas = { 1: { type: 'object', examples: [{ total: 1 }] } };
await types.create({ name: 'a.paid', description: 'A' });
await types[upsert]('a.paid', { description: 'B', schemas });
same((await types.patch('a.paid', { deprecated: true })).description, 'B');
same((await types.get('a.paid')).schemas, schemas);

await messages.create('a', { eventType: 'early', payload: {} });
const endpoint = await endpoints.create('a', { url, uid: 'e', [eventTypes]: ['a.paid'] });
same(endpoint[eventTypes], ['a.paid']);
same((await endpoints.list('a')).data, [await endpoints.get('a', 'e')]);
same((await endpoints[upsert]('a', 'e', { url, uid: 'e' }))[eventTypes] ?? null, null);
same((await endpoints.patch('a', 'e', { description: 'D' })).description, 'D');
await endpoints.rotateSecret('a', 'e', { key });
same((await endpoints.getSecret('a', 'e')).key, key);
await endpoints[setHeaders]('a', 'e', { headers: { 'x-a': '1' } });
await endpoints.patchHeaders('a', 'e', { headers: { 'x-api-key': 'k' }, deleteHeaders: ['x-a'] });
same(await endpoints.getHeaders('a', 'e'), { headers: {}, sensitive: ['x-api-key'] });

const event = { eventType: 'a.paid', payload: { n: 1 }, eventId: 'm', tags: ['t'] };
const message = await messages.create('a', event);
await tried(1);
same((await messages.get('a', 'm', { withContent: true })).payload, { n: 1 });
same(ids(await messages.list('a', { eventTypes: ['a.paid', 'b'], after: since })), [message.id]);
const filters = { status: 2, withContent: true, withMsg: true };
const [attempt] = (await attempts.listByEndpoint('a', 'e', filters)).data;
same([attempt.response, attempt.msg.payload], ['down', { n: 1 }]);
same(ids(await attempts.listByMsg('a', 'm')), [attempt.id]);
same((await attempts.listAttemptedMessages('a', 'e')).data[0].statusText, 'fail');
same(ids(await attempts.listAttemptedDestinations('a', 'm')), [endpoint.id]);
same((await endpoints.getStats('a', 'e')).fail, 1);

same(await sentBy(await endpoints.recover('a', 'e', { since })), 1);
same(await sentBy(await endpoints.replayMissing('a', 'e', { since })), 1);
await tried(3);
same(await sentBy(await endpoints.bulkReplay('a', 'e', { since, status: 0, tag: 't' })), 1);
await attempts.resend('a', 'm', 'e');
await endpoints.sendExample('a', 'e', { eventType: 'a.paid' });
await messages.create('a', sdk.messageInRaw('a.paid', '<paid/>', 'application/xml'));
await tried(7);

await attempts.expungeContent('a', 'm', attempt.id);
same((await attempts.get('a', 'm', attempt.id)).response, 'EXPUNGED');
await messages.expungeContent('a', 'm');
await refused(attempts.resend('a', 'm', 'e'), 400);
const purge = await messages.expungeAllContents('a');
same(ids(await tasks.list({ limit: 1 })), [purge.id]);

const watcher = await operational.create({ url, uid: 'o' });
same((await operational.list()).data, [await operational.get(watcher.id)]);
same((await operational[upsert]('o', { url, uid: 'o', description: 'D' })).description, 'D');
await operational.rotateSecret('o', { key });
same((await operational.getSecret('o')).key, key);
await operational[setHeaders]('o', { headers: { 'x-a': '1' } });
same((await operational.getHeaders('o')).headers, { 'x-a': '1' });
await operational.delete('o');

const portal = async () =>
  new sdk.Svix((await authentication.appPortalAccess('a', {})).token, { serverUrl });
const [leaving, cutOff] = [await portal(), await portal()];
await leaving.authentication.logout();
await refused(leaving.application.get('a'), 401);
same((await cutOff.application.get('a')).name, 'New');
await authentication.expireAll('a', {});
await refused(cutOff.application.get('a'), 401);

await types.delete('a.paid');
same((await types.list()).data, []);
await endpoints.delete('a', 'e');
await refused(endpoints.get('a', 'e'), 404);
await apps.delete('a');
await refused(apps.get('a'), 404);
