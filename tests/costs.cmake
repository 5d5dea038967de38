# ctest starts tests in descending order of COST, so that a long test does not run alone at the end.
# The costs are approximate seconds. ctest reads this file after it has discovered the tests.
set_tests_properties(Library.CoqAcceptsThePapersRefutations PROPERTIES COST 120)
set_tests_properties(
  Libraries.TheRemediesMeetTheirExpectations
  Libraries.ThePublishedPaperMeetsItsExpectationsAndIsSummarised
  Libraries.ThePaperMeetsItsExpectationsAndIsSummarised
  PROPERTIES COST 40)
set_tests_properties(
  Export.CoqAcceptsRefutationsWithVariablesLoopsAndLargePools
  Export.CoqMatchesInterpreterOnEachOperation
  Check.TheReportDoesNotDependOnTheNumberOfThreads
  SumSearch.ProvesMostOfTheLiteratureWithoutStepsAndTheRestWithThem
  Libraries.TheCorrectedStatementsMeetTheirExpectations
  Libraries.TheFactsOnCurationMeetTheirExpectations
  Library.CoqAcceptsTheTheoremsThatStateClaims
  PROPERTIES COST 20)
