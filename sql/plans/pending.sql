-- How many passages are still to be read, and how many remarks are still to be linked.
SELECT (SELECT count(*) FROM plans_to_read), (SELECT count(*) FROM plan_remarks WHERE NOT is_linked)
