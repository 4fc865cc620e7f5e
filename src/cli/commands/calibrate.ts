import { getEnsembleName } from '../../domain/ensemble.ts';
import { Fault } from '../../domain/errors.ts';
import type { CalibrationMetrics, CalibrationReport } from '../../services/training.ts';
import { formatCount, printJson, printResult, printStatus } from '../terminal.ts';
import { runWithProgress, type TrainingFlags } from '../training.ts';

export async function runCalibrate(inputs: string[], flags: TrainingFlags & { forget?: boolean }): Promise<void> {
  const isUsageValid = flags.forget ? inputs.length === 0 : inputs.length > 0;
  if (!isUsageValid)
    throw new Fault('usage', 'Name documents or directories with ground truth, or give --forget alone.');
  const { name, report } = await runWithProgress(flags, 'Reading', async ({ training, models }, onProgress) => {
    const name = getEnsembleName(models.defaultReaders);
    if (flags.forget) {
      training.deleteCalibration();
      return { name };
    }
    const documents = await Array.fromAsync(new Set(inputs), (input) => training.loadLabels(input, flags));
    return { name, report: await training.calibrate(documents, onProgress) };
  });
  if (!report) return printStatus(`${name} is back to its own confidence and weights.`);
  if (flags.json) printJson(report);
  else printMetrics(report);
  const sampleSize = `${formatCount(report.words, 'word')} on ${formatCount(report.pages, 'page')}`;
  printStatus(
    report.fit
      ? `${name} is now calibrated on ${sampleSize}. To publish the new confidence, read with --again.`
      : `On ${sampleSize}, a new calibration is no better. The one that ${name} has stays.`,
  );
}

function printMetrics({ before, after }: CalibrationReport): void {
  const formatRow = (label: string, { characterErrorRate, calibrationError, auroc }: CalibrationMetrics): string =>
    label.padEnd(8) +
    (100 * characterErrorRate).toFixed(2).padStart(6) +
    calibrationError.toFixed(3).padStart(20) +
    (auroc?.toFixed(3) ?? '-').padStart(8);
  printResult(`${'CER %'.padStart(14)}   Calibration error   AUROC`);
  printResult(formatRow('Before', before));
  printResult(formatRow('After', after));
}
