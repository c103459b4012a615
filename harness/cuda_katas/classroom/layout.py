"""The names in a grading folder."""

ANSWERS, RESULTS, FEEDBACK = "answers", "results", "feedback"
GRADES, GRADEBOOK = "grades.csv", "gradebook.csv"
CLASS_PAGE, SIMILARITY = "class.html", "similarity.html"
