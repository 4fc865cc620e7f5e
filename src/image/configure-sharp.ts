import sharp from 'sharp';

/**
 * Tunes libvips for a process that Dubia owns: no operation cache, since each image is decoded once, and one thread
 * per image, since every core has a worker. These settings are global, so the library must never call this.
 */
export function configureSharp(): void {
  sharp.cache(false);
  sharp.concurrency(1);
}
