from engine.seeds.names import hot_collection as hot_collection
from engine.seeds.names import threads_in as threads_in
