CREATE TABLE `annotations` (
	`id` integer PRIMARY KEY NOT NULL,
	`document` integer NOT NULL,
	`canvas` integer NOT NULL,
	`position` integer NOT NULL,
	`granularity` integer NOT NULL,
	`confidence` integer NOT NULL,
	`agreement` real,
	`flags` integer NOT NULL,
	`review` integer NOT NULL,
	`hash` integer NOT NULL,
	`modified` integer NOT NULL,
	`parent` integer,
	`x` integer NOT NULL,
	`y` integer NOT NULL,
	`width` integer NOT NULL,
	`height` integer NOT NULL,
	`read_line` integer,
	`read_word` integer,
	`text` text NOT NULL,
	`particulars` text
);
--> statement-breakpoint
CREATE INDEX `annotations_in_order` ON `annotations` (`canvas`,`position`);--> statement-breakpoint
CREATE INDEX `annotations_by_confidence` ON `annotations` (`granularity`,`confidence`);--> statement-breakpoint
CREATE INDEX `annotations_of_document` ON `annotations` (`document`,`granularity`,`confidence`);--> statement-breakpoint
CREATE TABLE `canvases` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`document` integer NOT NULL,
	`number` integer,
	`reading` integer,
	`annotations` integer DEFAULT 0 NOT NULL,
	`modified` integer,
	`serial` integer DEFAULT 0 NOT NULL,
	`source_key` text NOT NULL,
	`label` text NOT NULL,
	`status` text NOT NULL,
	`error` text,
	`owner` text,
	`priority` integer DEFAULT 0 NOT NULL,
	`tally` text,
	`warnings` text DEFAULT '[]' NOT NULL,
	`job` text,
	`source` text NOT NULL,
	`measured` text,
	FOREIGN KEY (`document`) REFERENCES `documents`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `canvases_by_source` ON `canvases` (`document`,`source_key`);--> statement-breakpoint
CREATE INDEX `canvases_by_number` ON `canvases` (`document`,`number`);--> statement-breakpoint
CREATE INDEX `canvases_by_status` ON `canvases` (`document`,`status`);--> statement-breakpoint
CREATE INDEX `canvases_queue` ON `canvases` (`status`,"priority" desc,`document`,`number`);--> statement-breakpoint
CREATE TABLE `documents` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`key` text NOT NULL,
	`location` text NOT NULL,
	`label` text NOT NULL,
	`created` integer NOT NULL,
	`warnings` text NOT NULL,
	`source` blob NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `documents_key_unique` ON `documents` (`key`);--> statement-breakpoint
CREATE UNIQUE INDEX `documents_location_unique` ON `documents` (`location`);--> statement-breakpoint
CREATE TABLE `edits` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`document` integer NOT NULL,
	`canvas` integer NOT NULL,
	`batch` text NOT NULL,
	`author` text NOT NULL,
	`created` integer NOT NULL,
	`kind` text NOT NULL,
	`audit` integer NOT NULL,
	`annotation` integer NOT NULL,
	`granularity` integer NOT NULL,
	`box` text NOT NULL,
	`before` text NOT NULL,
	`after` text NOT NULL,
	`reading` integer NOT NULL,
	`size` text NOT NULL,
	`spare` integer NOT NULL,
	`undoes` integer,
	`change` text NOT NULL,
	FOREIGN KEY (`canvas`) REFERENCES `canvases`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `edits_by_canvas` ON `edits` (`canvas`);--> statement-breakpoint
CREATE INDEX `edits_by_document` ON `edits` (`document`);--> statement-breakpoint
CREATE INDEX `edits_by_batch` ON `edits` (`batch`);--> statement-breakpoint
CREATE TABLE `notes` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`document` integer NOT NULL,
	`modified` integer NOT NULL,
	`canvas` integer,
	`page` integer,
	`box` text,
	`content` text,
	FOREIGN KEY (`document`) REFERENCES `documents`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `notes_by_document` ON `notes` (`document`);--> statement-breakpoint
CREATE INDEX `notes_by_canvas` ON `notes` (`canvas`);--> statement-breakpoint
CREATE TABLE `read_lines` (
	`id` integer PRIMARY KEY NOT NULL,
	`reading` integer NOT NULL,
	`region` integer,
	`detail` blob NOT NULL,
	FOREIGN KEY (`reading`) REFERENCES `readings`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `read_lines_by_reading` ON `read_lines` (`reading`);--> statement-breakpoint
CREATE TABLE `readings` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`canvas` integer NOT NULL,
	`created` integer NOT NULL,
	`model` text NOT NULL,
	`model_hash` text NOT NULL,
	`settings` text NOT NULL,
	`image` text NOT NULL,
	`flags` integer NOT NULL,
	`regions` text NOT NULL,
	`letters` blob NOT NULL,
	FOREIGN KEY (`canvas`) REFERENCES `canvases`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `readings_by_canvas` ON `readings` (`canvas`);--> statement-breakpoint
CREATE TABLE `retired` (
	`id` integer PRIMARY KEY NOT NULL,
	`successor` integer
);
--> statement-breakpoint
CREATE TABLE `terms` (
	`annotation` integer NOT NULL,
	`term` text NOT NULL,
	`kind` integer NOT NULL,
	`rank` integer NOT NULL,
	`behind` integer NOT NULL,
	`ahead` integer NOT NULL,
	`half` integer NOT NULL,
	PRIMARY KEY(`annotation`, `term`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `terms_by_text` ON `terms` (`term`,`rank`);