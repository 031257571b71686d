<?xml version="1.0"?>
<!-- Hadrons and currents of clover quarks, for masses and a decay constant.
       latjit chroma -i hadrons.ini.xml, with the flags of docs/tutorials/ensemble.md -->
<chroma>
  <Param>
    <nrow>8 8 8 16</nrow>
    <InlineMeasurements>
      <elem>
        <Name>MAKE_SOURCE</Name>
        <Param>
          <version>6</version>
          <Source>
            <version>2</version> <SourceType>POINT_SOURCE</SourceType>
            <j_decay>3</j_decay> <t_srce>0 0 0 0</t_srce>
          </Source>
        </Param>
        <NamedObject>
          <gauge_id>default_gauge_field</gauge_id> <source_id>source</source_id>
        </NamedObject>
      </elem>
      <elem>
        <Name>PROPAGATOR</Name>
        <Param>
          <version>10</version> <quarkSpinType>FULL</quarkSpinType> <obsvP>false</obsvP>
          <FermionAction>
            <FermAct>CLOVER</FermAct> <Kappa>0.138</Kappa> <clovCoeff>1.568</clovCoeff>
            <boundary>1 1 1 -1</boundary>
          </FermionAction>
          <InvertParam>
            <invType>RELIABLE_BICGSTAB_MP_CLOVER_INVERTER</invType>
            <RsdTarget>1e-8</RsdTarget> <MaxIter>5000</MaxIter>
          </InvertParam>
        </Param>
        <NamedObject>
          <gauge_id>default_gauge_field</gauge_id> <source_id>source</source_id>
          <prop_id>quark</prop_id>
        </NamedObject>
      </elem>
      <elem>
        <Name>SINK_SMEAR</Name>
        <Param>
          <version>5</version>
          <Sink><version>2</version> <SinkType>POINT_SINK</SinkType> <j_decay>3</j_decay></Sink>
        </Param>
        <NamedObject>
          <gauge_id>default_gauge_field</gauge_id> <prop_id>quark</prop_id>
          <smeared_prop_id>point</smeared_prop_id>
        </NamedObject>
      </elem>
      <elem>
        <Name>HADRON_SPECTRUM</Name>
        <Param>
          <version>1</version> <MesonP>true</MesonP> <CurrentP>true</CurrentP>
          <BaryonP>true</BaryonP> <time_rev>false</time_rev>
          <mom2_max>1</mom2_max> <avg_equiv_mom>true</avg_equiv_mom>
        </Param>
        <NamedObject>
          <gauge_id>default_gauge_field</gauge_id>
          <sink_pairs>
            <elem><first_id>point</first_id> <second_id>point</second_id></elem>
          </sink_pairs>
        </NamedObject>
      </elem>
    </InlineMeasurements>
  </Param>
</chroma>
