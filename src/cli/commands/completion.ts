import { Argument, type Command } from 'commander';
import { shippedRecipes } from '../../runner/recipe.js';
import { type Cli, examples } from '../define.js';
import { ADDABLE } from '../short-forms.js';

interface Level {
  /** The command's words, each after a slash. */
  path: string;
  operands: string[];
  flags: string[];
}

const TAKES_WATCHER_ID = [
  'show',
  'check',
  'cancel',
  'renew',
  'edit',
  'wait',
  'history',
  'ack',
  'snooze',
  'logs',
]
  .map((name) => `/${name}`)
  .join('|');

function levelsOf(command: Command, path = ''): Level[] {
  const named =
    { '/add': ADDABLE, '/recipe': shippedRecipes() }[path] ??
    command.registeredArguments[0]?.argChoices ??
    [];
  const level = {
    path,
    operands: [...command.commands.map((each) => each.name()), ...named],
    flags: [...command.options.flatMap(({ long }) => long ?? []), '--help'],
  };
  return [level, ...command.commands.flatMap((each) => levelsOf(each, `${path}/${each.name()}`))];
}

/** Writes a function, valid in both bash and zsh, that prints the completions for its last argument. */
function candidatesFunction(program: Command): string {
  const levels = levelsOf(program);
  return `_watchers_candidates() {
  local at='' operands='' flags='' home='' has_operand='' current
  while [ $# -gt 1 ]; do
    case "$at/$1" in
      */--home) home=$2; shift ;;
      ${levels
        .slice(1)
        .map(({ path }) => path)
        .join('|')}) at="$at/$1" ;;
      "$at"/-*) ;;
      *) has_operand=1 ;;
    esac
    [ $# -gt 0 ] && shift
  done
  [ $# -eq 1 ] || return 0
  current=$1
  case $at in
${levels.map(({ path, operands, flags }) => `    '${path}') operands='${operands.join(' ')}' flags='${flags.join(' ')}' ;;`).join('\n')}
  esac
  case $current in -*) echo "$flags"; return ;; esac
  [ -z "$has_operand" ] || return 0
  case $at in
    ${TAKES_WATCHER_ID})
      WATCHERS_HOME=\${home:-\${WATCHERS_HOME:-}} watchers list --all --json 2>/dev/null | sed -n 's/^    "id": "\\([A-Za-z0-9_.-]*\\)",*$/\\1/p' ;;
    *) echo "$operands" ;;
  esac
}
`;
}

const HOOKS = {
  bash: `_watchers() {
  COMPREPLY=($(compgen -W "$(_watchers_candidates "\${COMP_WORDS[@]:1:COMP_CWORD}")" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _watchers watchers
`,
  zsh: `_watchers() {
  compadd -- $(_watchers_candidates "\${(@)words[2,CURRENT]}") || _files
}
compdef _watchers watchers
`,
};

export function defineCompletion(cli: Cli): void {
  cli.program
    .command('completion')
    .description('print a completion script for your shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(HOOKS)))
    .addHelpText('after', examples('completion bash >> ~/.bash_completion'))
    .action((shell: keyof typeof HOOKS) =>
      cli.surroundings.world.print(candidatesFunction(cli.program) + HOOKS[shell]),
    );
}
