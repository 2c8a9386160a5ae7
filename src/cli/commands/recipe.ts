import { runRecipe, shippedRecipes } from '../../runner/recipe.js';
import { type Cli, examples, withHome } from '../define.js';

export function defineRecipe(cli: Cli): void {
  const { world, interruptions } = cli.surroundings;
  withHome(
    cli.program
      .command('recipe <recipe> [arg...]')
      .description('run a bash polling recipe in the foreground'),
  )
    .passThroughOptions()
    .addHelpText(
      'after',
      () =>
        `\nA recipe is a file, - for standard input, or one of:\n${shippedRecipes()
          .map((name) => `  ${name}`)
          .join('\n')}\n${examples('recipe wait-for-http-ready http://localhost:3000/health')}`,
    )
    .action(async (recipe: string, args: string[]) => {
      const signal = interruptions();
      const outcome = await runRecipe(world, recipe, args, signal);
      if (outcome === undefined) cli.exitCode = Number(signal.reason);
      else await world.print(outcome);
    });
}
