import { customAlphabet } from 'nanoid';

/** An unguessable id of 124 random bits, in one letter case so that it can name a directory on any file system. */
export const generateKey = customAlphabet('0123456789abcdefghijklmnopqrstuvwxyz', 24);

export const isKey = (text: string): boolean => /^[0-9a-z]{24}$/.test(text);
