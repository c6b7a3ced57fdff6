-- The two general copies share a pseudonym key, so they can be joined.
SELECT gender, count(*) AS claims, sum(paid) AS paid
FROM claim
JOIN patient ON patient.patient_id = claim.member_id
GROUP BY gender
