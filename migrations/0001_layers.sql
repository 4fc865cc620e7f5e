-- What the machine read is never edited, and the log of edits only grows. Both go only with their document.
CREATE TRIGGER `readings_stay` BEFORE UPDATE ON `readings`
BEGIN SELECT RAISE(ABORT, 'a reading is never edited'); END;--> statement-breakpoint
CREATE TRIGGER `read_lines_stay` BEFORE UPDATE ON `read_lines`
BEGIN SELECT RAISE(ABORT, 'a reading is never edited'); END;--> statement-breakpoint
CREATE TRIGGER `edits_stay` BEFORE UPDATE ON `edits`
BEGIN SELECT RAISE(ABORT, 'the log of edits only grows'); END;--> statement-breakpoint
CREATE TRIGGER `edits_are_kept` BEFORE DELETE ON `edits` WHEN EXISTS (SELECT 1 FROM `canvases` WHERE `id` = OLD.`canvas`)
BEGIN SELECT RAISE(ABORT, 'the log of edits only grows'); END;
