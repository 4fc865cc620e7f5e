/** The extensions of the image formats that Dubia decodes, as a group for case-insensitive regular expressions. */
export const IMAGE_EXTENSIONS = '(?:jpe?g|jpe|jfif|png|tiff?|webp|gif|avif|jp[2fx]|j2[ck]|jpc)';
