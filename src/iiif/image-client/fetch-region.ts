import type { Fault } from '../../domain/errors.ts';
import type { ImageInfo } from '../../domain/source.ts';
import type { Box } from '../../geometry/box.ts';
import { RequestError } from '../../net/request-error.ts';
import type { ImageLoadOptions } from './download.ts';
import {
  executePlan,
  type FetchedRegion,
  isRejectedRequest,
  MissingTileError,
  REDUCED_SCALE_RATIO,
} from './execute-plan.ts';
import { computeTargetScale, planRequests, SUFFICIENT_SCALE_RATIO, type UrlVariant } from './request-plan.ts';

const FIRST_PLAN_VARIANTS: UrlVariant[] = [{}, { useAlternateSize: true }, { useAlternateQuality: true }];
const FALLBACK_VARIANTS = FIRST_PLAN_VARIANTS.slice(0, 2);
/** The attempts for a fallback plan, and for a truncated image if another plan remains. */
const REDUCED_ATTEMPTS = 2;

/** Fetches a region from an Image API service. It tries other sizes and tiles while the server rejects or reduces one. */
export async function fetchRegion(info: ImageInfo, region: Box, options: ImageLoadOptions): Promise<FetchedRegion> {
  const sufficientScale = SUFFICIENT_SCALE_RATIO * computeTargetScale(region, options.maxPixels);
  const plans = planRequests(info, region, options.maxPixels);
  let best: FetchedRegion | undefined;
  let reportedError: Fault | undefined;
  // After a missing tile or a truncated image, a retry may succeed. Accepting a lower resolution would hide that.
  let minScale = 0;
  let botChallengeCount = 0;
  for (const [index, plan] of plans.entries()) {
    // A server that reduces one large image will reduce the next.
    if (best && (plan.kind !== 'tiles' || plan.scale <= best.scale)) continue;
    if (plan.scale < minScale) break;
    const hasAlternative = index + 1 < plans.length;
    try {
      const result = await executePlan(
        { info, region, plan, variants: index === 0 ? FIRST_PLAN_VARIANTS : FALLBACK_VARIANTS },
        {
          ...options,
          ...(index > 0 && { maxAttempts: REDUCED_ATTEMPTS }),
          ...(hasAlternative && { maxTruncatedAttempts: REDUCED_ATTEMPTS }),
        },
      );
      if (!best || result.scale > best.scale) best = result;
      if (result.isDegraded || result.scale >= Math.min(sufficientScale, REDUCED_SCALE_RATIO * plan.scale)) break;
    } catch (error) {
      if (error instanceof MissingTileError) {
        minScale = sufficientScale;
        reportedError = error;
        continue;
      }
      if (!isRejectedRequest(error)) throw error;
      reportedError ??= error;
      if (error.details.isTruncated) minScale = Math.min(sufficientScale, plan.scale);
      // One HTML 403 may reject only the requested size. After two, treat it as a bot challenge and stop.
      if (error.details.isBotChallenge && ++botChallengeCount > 1) break;
    }
  }
  if (best && best.scale >= minScale) return best;
  throw reportedError ?? new RequestError('limit', `${info.base} offers no size or tiles within Dubia's limits.`);
}
