ALTER TABLE `canvases` ADD `skip_reason` text;--> statement-breakpoint
UPDATE `canvases`
SET `skip_reason` = iif(`error` = 'Cancelled.', 'cancelled', 'not-requested'), `error` = NULL
WHERE `status` = 'skipped' AND `error` IN ('Cancelled.', 'Not among the pages asked for.');--> statement-breakpoint
-- These four sentences repeated `readings.flags`, from which they are now derived.
UPDATE `canvases` SET `warnings` = (
	SELECT json_group_array(`value`) FROM json_each(`canvases`.`warnings`) WHERE `value` NOT IN (
		'This is unlike the writing that the model knows. It may be another alphabet, mirrored or too blurred. Do not rely on the text.',
		'Much of the ink here was not read. It may be a picture, music or ornament.',
		'These readers have no calibration, so confidence only ranks the words, and the error rate is a guess. Fit one with `dubia calibrate`.',
		'The vision-language model wrote text that fits no line that was found here. That text is left out.'
	)
) WHERE `warnings` <> '[]';
