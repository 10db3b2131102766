target_sources(colwire_client PRIVATE
  arrow_feed.cpp batch.cpp deduplication.cpp insert.cpp inserter.cpp plan.cpp questions.cpp sender.cpp statements.cpp)
