CREATE TABLE `purged_documents` (
	`key` text PRIMARY KEY NOT NULL,
	`deleted` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `trash` (
	`document` integer PRIMARY KEY NOT NULL,
	`deleted` integer NOT NULL,
	`location` text NOT NULL,
	`page_numbers` text NOT NULL,
	FOREIGN KEY (`document`) REFERENCES `documents`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
ALTER TABLE `canvases` ADD `claim_count` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `canvases` ADD `image_hash` text;--> statement-breakpoint
ALTER TABLE `retired` ADD `granularity` integer;--> statement-breakpoint
ALTER TABLE `retired` ADD `removed` integer;--> statement-breakpoint
-- The time of an earlier removal is unknown, but is no later than the last change to its canvas.
UPDATE `retired` SET `removed` = (SELECT `modified` FROM `canvases` WHERE `canvases`.`id` = `retired`.`id` >> 24);
