import { type ModelEntry, ModelRegistry } from '../../models/registry.ts';
import { resolveModelFlags } from '../model-flags.ts';
import { printJson, printResult, printStatus } from '../terminal.ts';

interface Flags {
  data: string;
  json?: boolean;
}

export function runModelsList({ data, json }: Flags): void {
  const entries = new ModelRegistry(data).listModels();
  if (json) printJson(entries);
  else printTable(entries);
}

function printTable(entries: ModelEntry[]): void {
  const rows = [
    ['NAME', 'STATE', 'MB', 'CALIBRATED', 'LICENCE'],
    ...entries.map(({ name, state, megabytes, calibrated, licence }) => [
      name,
      state,
      `${megabytes ?? ''}`,
      calibrated ? 'yes' : 'no',
      licence,
    ]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  for (const [i, row] of rows.entries()) {
    printResult(
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    );
    const { about, scripts } = entries[i - 1] ?? {};
    if (about || scripts?.length) printResult(`  ${[about, scripts.join(', ')].filter(Boolean).join('. Scripts: ')}`);
  }
}

export async function runModelsGet(name: string, { data }: Flags): Promise<void> {
  await resolveModelFlags({ data, model: [name] });
  printStatus(`Ready. Read with it by adding --model ${name}`);
}

export function runModelsRemove(name: string, { data }: Flags): void {
  new ModelRegistry(data).removeModel(name);
  printStatus(`Removed ${name}. What it has read stays.`);
}
