import { Fault, getErrorMessage } from './errors.ts';

/** The `code` of a Node or SQLite error, or of the first error in its `cause` chain that has one. */
export function getErrorCode(error: unknown): string | undefined {
  const { code, cause } = Object(error) as { code?: unknown; cause?: unknown };
  if (typeof code === 'string') return code;
  return cause ? getErrorCode(cause) : undefined;
}

export const isLockError = (error: unknown): boolean => getErrorCode(error)?.startsWith('SQLITE_BUSY') ?? false;

const createDamagedDatabaseError = (database: string, symptom: string): Fault =>
  new Fault(
    'system',
    `${database} is damaged (${symptom}). Keep a copy of the data directory, then restore a backup made with ` +
      '`dubia backup`, or salvage the file with the `.recover` command of `sqlite3`.',
  );

/**
 * Converts an error that means a damaged database, a full disk or a lock timeout to a `Fault` that names that cause.
 * Any other error is returned unchanged.
 *
 * @param subject The file that was in use, as the subject of a sentence.
 */
export function translateStorageError(error: unknown, subject = 'The database'): unknown {
  const code = getErrorCode(error) ?? '';
  const message = getErrorMessage(error);
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return createDamagedDatabaseError(subject, message);
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT)/.test(code)) {
    return new Fault(
      'system',
      `${subject} cannot be written because the disk is full (${message}). Nothing stored is lost. Free some space.`,
    );
  }
  if (code.startsWith('SQLITE_IOERR')) {
    return new Fault(
      'system',
      `${subject} cannot be read or written (${code}). Check that its disk is connected, and is not full or failing.`,
    );
  }
  if (isLockError(error)) {
    return new Fault('busy', `${subject} is locked by another process. Nothing was changed. Try again.`);
  }
  return error;
}
