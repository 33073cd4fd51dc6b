-- How many passages are still to be read, and whether any remark is still to be linked.
SELECT (SELECT count(*) FROM plans_to_read), EXISTS (SELECT 1 FROM plan_remarks WHERE NOT is_linked)
