// The manual's tables of flags, keys and config are made from the source. `npm run docs` rewrites them.
import path from 'node:path';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { channels } from '../../src/channels/table.js';
import { commandGroups } from '../../src/cli/commands/table.js';
import { Cli } from '../../src/cli/define.js';
import { kinds } from '../../src/kinds/table.js';
import { channelFields, sectionFields } from '../../src/home/config-fields.js';
import { ROOT, TestHome } from '../support/home.js';
import { PAGES, readPage } from './blocks.js';

const program = new Command('watchers').enablePositionalOptions();
const cli = new Cli(program, { world: {}, args: [] });
for (const define of Object.values(commandGroups).flatMap(Object.values)) define(cli);
const withSubcommands = program.commands.flatMap((command) => [command, ...command.commands]);

const code = (text) => `\`${text}\``;
const sentence = (text) =>
  `${text[0].toUpperCase()}${text.slice(1)}`.replace(/[|*<]/g, '\\$&').replace(/\.?$/, '.');
const table = (heads, rows) =>
  [
    `| ${heads.join(' | ')} |`,
    `|${'---|'.repeat(heads.length)}`,
    ...rows.map((row) => `| ${row.join(' | ')} |`),
  ].join('\n');

const FORMS = {
  lines: 'list',
  names: 'list',
  codes: 'list',
  integer: 'number',
  script: 'command',
  glob: 'pattern',
};

function keyTable(fields) {
  const rows = Object.entries(fields)
    .filter(([key]) => key !== 'check_timeout' && key !== 'type')
    .map(([key, { form, required, schema }]) => [
      code(key) + (required ? ' (required)' : ''),
      schema.enum?.map(code).join(', ') ??
        (schema.properties && form !== 'secret' ? 'table' : (FORMS[form] ?? form)),
      sentence(schema.description),
    ]);
  return table(['Key', 'Takes', 'Means'], rows);
}

const flagsOf = (command) =>
  command.options.filter(({ long, hidden }) => !hidden && long !== '--home' && long !== '--json');
const add = program.commands.find((command) => command.name() === 'add');

function commandRow(command) {
  const name = [command.parent === program ? [] : command.parent.name(), command.name()].flat();
  const operands = command.registeredArguments.map((each) => {
    const word = each.name().toUpperCase() + (each.variadic ? '...' : '');
    return each.required ? word : `[${word}]`;
  });
  const isShared = ({ long }) =>
    long === '--project' || (command.name() === 'edit' && flagsOf(add).some((each) => each.long === long));
  const flags = flagsOf(command).filter((flag) => !isShared(flag));
  const named = flags.map((flag) => code(flag.long)).join(' ');
  return [code([...name, ...operands].join(' ')), sentence(command.description()), named];
}

/** Leaves out the keys that another table explains in the same words, and names them after the table. */
function tableBeside(fields, others, link) {
  const isSame = ([key, { schema }]) =>
    key !== 'check_timeout' && others[key]?.schema.description === schema.description;
  const same = Object.entries(fields).filter(isSame);
  if (fields === others || same.length < 3) return keyTable(fields);
  const own = keyTable(Object.fromEntries(Object.entries(fields).filter((each) => !isSame(each))));
  return `${own}\n\nIt also takes ${new Intl.ListFormat('en-GB').format(same.map(([key]) => code(key)))}, as ${link} does.`;
}

/** The config has one of these tables for each project or origin. */
const HEADERS = { projects: 'projects.NAME', http: 'http."ORIGIN"' };

const TABLES = {
  kind: ([name]) => tableBeside(kinds[name].fields, kinds.http.fields, '[`http`](#http)'),
  channel: ([name]) =>
    name
      ? tableBeside(
          Object.fromEntries(Object.entries(channels[name].fields).filter(([key]) => !channelFields[key])),
          sectionFields.mail,
          '[a mail account](mail.md)',
        )
      : keyTable(channelFields),
  config(sections) {
    const prefixed = sections.flatMap((section) =>
      Object.entries(sectionFields[section]).map(([key, field]) => [
        sections.length > 1 ? `[${HEADERS[section] ?? section}] ${key}` : key,
        field,
      ]),
    );
    return keyTable(Object.fromEntries(prefixed));
  },
  add: () =>
    table(
      ['Flag', 'Means'],
      flagsOf(add).map((flag) => [code(flag.flags), sentence(flag.description)]),
    ),
  commands: () =>
    table(
      ['Command', 'Does', 'Flags'],
      withSubcommands.filter((each) => each !== add && each.commands.length === 0).map(commandRow),
    ),
};

const MARKED = /(?<=<!-- table: (.*) -->\n)[^]*?(?=<!-- end -->)/g;

test.each(PAGES.filter((page) => readPage(page).includes('<!-- table: ')))(
  'the tables of %s agree with the source',
  async (page) => {
    const expected = readPage(page).replace(MARKED, (_old, marker) => {
      const [name, ...words] = marker.split(' ');
      return `\n${TABLES[name](words)}\n\n`;
    });
    await expect(expected).toMatchFileSnapshot(path.join(ROOT, page));
  },
);

test('every kind and every table of the config has its table in the manual', () => {
  const markers = PAGES.flatMap((page) => readPage(page).match(/(?<=<!-- table: ).*(?= -->)/g) ?? []);
  const named = (name) =>
    markers
      .filter((each) => each.startsWith(`${name} `))
      .flatMap((each) => each.split(' ').slice(1))
      .toSorted();
  expect([named('kind'), named('config')]).toEqual(
    [kinds, sectionFields].map((each) => Object.keys(each).toSorted()),
  );
});

test('the help of every command has an example', async () => {
  // The help of `recipe` lists files of the package, so it comes from the built command.
  expect((await new TestHome().ok('recipe', '--help')).stdout).toContain('watchers recipe wait-for');
  const lacking = withSubcommands.filter((command) => {
    if (command.name() === 'recipe') return false;
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    return !/^Examples?:\n.*watchers /m.test(help);
  });
  expect(lacking.map((command) => command.name())).toEqual([]);
});
