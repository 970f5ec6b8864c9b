import { invalidInput } from '../../../lib/errors.ts';
import type { Attachment } from '../../protocol/commands.ts';
import { ATTACHMENT_LIMITS, IMAGE_LIMITS } from '../../protocol/commands.ts';

/** More than any phone's camera makes. Decoding a larger one can take the whole tab down. */
const MAX_FILE_MB = 30;
/** A screenshot up to this size stays a PNG, which keeps its text sharp. */
const MAX_PNG_BYTES = 1_000_000;
const JPEG_QUALITIES = [0.85, 0.6, 0.3];

/** What a browser can draw, and Claude is better shown than given as a file. */
const IMAGE_TYPES = /^image\/(png|jpeg|gif|webp|avif|bmp|hei[cf])$/;

export async function readAttachment(file: File): Promise<Attachment> {
  if (IMAGE_TYPES.test(file.type)) return prepareImage(file);
  const { megabytes } = ATTACHMENT_LIMITS;
  if (file.size > megabytes * 1024 * 1024)
    throw invalidInput(`${file.name} is too large: the limit is ${megabytes} MB.`);
  return { ...(await encoded(file)), name: file.name };
}

/** An image within Claude's limits. It is always drawn anew, which also leaves a photo's place and time behind. */
async function prepareImage(file: File): Promise<Attachment> {
  const name = file.name || 'This';
  if (file.size > MAX_FILE_MB * 1024 * 1024)
    throw invalidInput(`${name} is too large: the limit for an image is ${MAX_FILE_MB} MB.`);
  const bitmap = await createImageBitmap(file).catch(() => {
    throw invalidInput(`${name} is not an image that can be attached. Choose a PNG, JPEG, GIF or WebP.`);
  });
  const canvas = scaled(bitmap);
  bitmap.close();

  const png = file.type === 'image/jpeg' ? undefined : await encode(canvas, 'image/png');
  if (png && png.size <= MAX_PNG_BYTES) return encoded(png);
  for (const quality of JPEG_QUALITIES) {
    const jpeg = await encode(canvas, 'image/jpeg', quality);
    if (jpeg && jpeg.size <= IMAGE_LIMITS.bytes) return encoded(jpeg);
  }
  throw invalidInput(`${name} could not be made small enough for Claude.`);
}

function scaled(bitmap: ImageBitmap): HTMLCanvasElement {
  const scale = Math.min(1, IMAGE_LIMITS.edgePixels / Math.max(bitmap.width, bitmap.height));
  const canvas = document.createElement('canvas');
  canvas.width = Math.max(1, Math.round(bitmap.width * scale));
  canvas.height = Math.max(1, Math.round(bitmap.height * scale));
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  // What is transparent would turn black in a JPEG.
  context.fillStyle = 'white';
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return canvas;
}

function encode(canvas: HTMLCanvasElement, type: string, quality?: number): Promise<Blob | null> {
  return new Promise((resolve) => canvas.toBlob(resolve, type, quality));
}

function encoded(blob: Blob): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ mimeType: blob.type, data: String(reader.result).split(',')[1] ?? '' });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
