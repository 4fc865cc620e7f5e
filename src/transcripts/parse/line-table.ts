import { parse } from 'csv-parse/sync';
import { Fault, getErrorMessage } from '../../domain/errors.ts';
import { IMAGE_EXTENSIONS } from '../../util/image-extensions.ts';

const IMAGE_FILE_NAME = new RegExp(String.raw`\.${IMAGE_EXTENSIONS}$`, 'i');
const TEXT_HEADING = /text|transcri|truth|label|^gt$/i;

/** Parses a CSV of line images and their texts. Columns are identified by their contents and headings. */
export function parseLineTable(csv: string, name: string): { image: string; text: string }[] {
  const rows = parseRows(csv, name);
  const firstDataRow = rows.findIndex(({ record }) => record.some((cell) => IMAGE_FILE_NAME.test(cell)));
  if (firstDataRow < 0)
    throw new Fault('input', `${name} names no image file. Give it a column of file names and a column of texts.`);
  const { record: sample } = rows[firstDataRow];
  const imageColumn = sample.findIndex((cell) => IMAGE_FILE_NAME.test(cell));
  const dataRows = rows
    .slice(firstDataRow)
    .filter(({ record }) => String(record) !== String(rows[firstDataRow - 1]?.record));
  const otherColumns = [...sample.keys()].filter((i) => i !== imageColumn && dataRows.some(({ record }) => record[i]));
  const headedColumns = otherColumns.filter((i) => TEXT_HEADING.test(rows[firstDataRow - 1]?.record[i] ?? ''));
  const [textColumn, secondTextColumn] = headedColumns.length > 0 ? headedColumns : otherColumns;
  if (textColumn === undefined || secondTextColumn !== undefined) {
    throw new Fault(
      'input',
      `${name} does not show which column holds the text. Give that column, and no other, the heading "text".`,
    );
  }
  const usedColumnCount = Math.max(imageColumn, ...otherColumns) + 1;
  const columnCount = Math.max(rows[firstDataRow - 1]?.record.length ?? 0, usedColumnCount);
  return dataRows.map(({ record, info }) => {
    const location = `${name}, line ${info.lines}`;
    if (!IMAGE_FILE_NAME.test(record[imageColumn] ?? ''))
      throw new Fault(
        'input',
        `${location}: "${record[imageColumn] ?? ''}" is not an image file. Correct or remove the row.`,
      );
    const hasExtraColumns =
      record.slice(columnCount).some(Boolean) ||
      (firstDataRow > 0 &&
        usedColumnCount > rows[firstDataRow - 1].record.length &&
        rows[firstDataRow - 1].record.length > 1);
    if (hasExtraColumns)
      throw new Fault('input', `${location} has too many columns. Put quotes around a text that holds the separator.`);
    return { image: record[imageColumn].replaceAll('\\', '/'), text: record[textColumn] ?? '' };
  });
}

interface Row {
  record: string[];
  info: { lines: number };
}

function parseRows(csv: string, name: string): Row[] {
  // The delimiter is the one next to the first file name, because the texts contain commas and semicolons.
  const delimiterPattern = new RegExp(
    String.raw`\.${IMAGE_EXTENSIONS}"? *([,;\t|])|([,;\t|])[^,;\t|\r\n]*\.${IMAGE_EXTENSIONS}"? *$`,
    'im',
  );
  const sampleLine = csv.split(/[\r\n]+/).find((line) => delimiterPattern.test(line)) ?? '';
  const [, after, before] = delimiterPattern.exec(sampleLine) ?? [];
  const options = {
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    info: true,
    record_delimiter: ['\r\n', '\n', '\r'],
  };
  try {
    const rows = parse(csv, { ...options, delimiter: after ?? before ?? ',', ltrim: true }) as unknown as Row[];
    return rows
      .map(({ record, info }) => ({ record: record.map((cell) => cell.trim()), info }))
      .filter(({ record }) => record.some(Boolean));
  } catch (error) {
    throw new Fault('input', `${name} is not valid CSV (${getErrorMessage(error)}).`);
  }
}
