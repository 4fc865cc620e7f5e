import { join } from 'node:path';
import { Fault, getErrorMessage } from '../../domain/errors.ts';
import { type FileContent, writeFileAtomically } from '../../util/atomic-write.ts';

export interface ExportFile {
  /** A relative path with forward slashes. */
  name: string;
  content: string | Uint8Array;
}

/** Error codes of the file system that another path can avoid. */
const PATH_ERROR_CODES = /^E(ACCES|PERM|ROFS|EXIST|NOTDIR|ISDIR|NOTEMPTY|NOENT|NAMETOOLONG|INVAL|LOOP)$/;

/** On failure, `path` is unchanged. `flag` is the option that named it. Errors that `content` throws pass through. */
export async function writeOutputFile(path: string, content: FileContent, flag = '--out'): Promise<void> {
  try {
    await writeFileAtomically(path, content, { flush: false });
  } catch (error) {
    const { code = '', syscall } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    const advice = PATH_ERROR_CODES.test(code) ? `with another ${flag}` : 'when the disk has room and works';
    const failure = `${path} cannot be written (${getErrorMessage(error)})`;
    throw new Fault('system', `${failure}. What has been read is stored: run this again ${advice}.`);
  }
}

export async function writeOutputFiles(directory: string, files: AsyncIterable<ExportFile>): Promise<void> {
  for await (const { name, content } of files) await writeOutputFile(join(directory, name), content);
}
