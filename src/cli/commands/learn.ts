import { formatFineTuneReport } from '../../messages/fine-tune-report.ts';
import { getReadingOverrides } from '../session.ts';
import { printJson, printResult, printStatus } from '../terminal.ts';
import { runWithProgress, type TrainingFlags } from '../training.ts';

export async function runLearn(input: string, flags: TrainingFlags & { name?: string; out?: string }): Promise<void> {
  const { name, out, json } = flags;
  const report = await runWithProgress(flags, 'Learning', async (services, onProgress) => {
    const { model } = getReadingOverrides(services, flags);
    return services.training.learn(await services.training.loadLabels(input, flags), { model, name, out, onProgress });
  });
  const model = out ?? report.name;
  printStatus(formatFineTuneReport(report));
  if (out && !report.kept)
    printStatus(report.name ? `${out} holds the old model.` : `The model in ${out} is unchanged.`);
  if (model) printStatus(`Read with it by adding --model ${model}`);
  if (json) printJson(report);
  else if (model) printResult(model);
}
