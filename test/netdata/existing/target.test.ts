import { expect, test } from 'vitest';
import { addressOf, parseTarget, saveLogin, withSavedLogin } from '../../../src/netdata/existing/target.ts';
import { homeAt } from '../../../src/store/home.ts';
import { tempFolder } from '../../support/sandbox.ts';

test.for([
  ['localhost:19999', { protocol: 'http:', host: 'localhost', port: '19999', base: '' }],
  ['https://me:p%40ss@[::1]/a/b//', { protocol: 'https:', host: '::1', auth: 'me:p@ss', base: '/a/b' }],
  ...['/run/n.sock', 'unix:/run/n.sock', 'unix:///run/n.sock'].map((text) => [text, { socketPath: '/run/n.sock' }]),
  ['./n.sock', { socketPath: `${process.cwd()}/n.sock` }],
])('reads the address %s', ([text, address]) => {
  expect(addressOf(parseTarget(text))).toEqual(address);
});

test.for([
  ['me:secret@host:1', 'me:secret'],
  ['HTTP://me:se@cr:et@HOST:1/', 'me:se@cr:et'],
  ['http://me:100%secret@host:1', 'me:100%secret'],
  ['http://me:sécret mot@host:1', 'me:sécret mot'],
  ['http://:secret@host:1', ':secret'],
  ['http://secret@host:1', 'secret:'],
  ['http://host:1/?token=secret#secret', undefined],
])('no secret of %s stays in the URL', ([text, login]) => {
  expect(parseTarget(text)).toEqual({ url: 'http://host:1', login });
});

test.for(['', 'a b', 'ftp://me:secret@host', ...['/', '?', '#'].map((mark) => `http://me:12${mark}secret@host`)])(
  'refuses "%s" without quoting it',
  (text) => {
    expect(() => parseTarget(text)).toThrow(/^(?!.*secret).*is no address of a Netdata/);
  },
);

test.for([
  ['host:1', 'me:saved'],
  ['me@host:1', 'me:saved'],
  ['me:s@host:1', 'me:s'],
  ['other@host:1', 'other:'],
  ['host:2', undefined],
  ['https://host:1', undefined],
])('with a saved login, %s logs in as %s', ([text, login]) => {
  const home = homeAt(tempFolder());
  saveLogin(home, parseTarget('me:saved@host:1'));
  expect(withSavedLogin(home, parseTarget(text)).login).toBe(login);
});
