CREATE TABLE `derived_ids` (
	`canvas` integer NOT NULL,
	`key` text NOT NULL,
	`annotation` integer NOT NULL,
	PRIMARY KEY(`canvas`, `key`),
	FOREIGN KEY (`canvas`) REFERENCES `canvases`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `replay_checkpoints` (
	`canvas` integer NOT NULL,
	`last_edit` integer NOT NULL,
	`result` blob NOT NULL,
	PRIMARY KEY(`canvas`, `last_edit`),
	FOREIGN KEY (`canvas`) REFERENCES `canvases`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `stale_pages` (
	`canvas` integer PRIMARY KEY NOT NULL,
	FOREIGN KEY (`canvas`) REFERENCES `canvases`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
ALTER TABLE `readings` ADD `canvas_size` text;--> statement-breakpoint
CREATE INDEX `undos_by_document` ON `edits` (`document`) WHERE undoes is not null;--> statement-breakpoint
CREATE INDEX `audits_by_document` ON `edits` (`document`) WHERE audit;--> statement-breakpoint
INSERT INTO `stale_pages` SELECT DISTINCT `canvas` FROM `edits`;
